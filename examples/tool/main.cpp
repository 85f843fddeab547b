// The `hypersample` program: its set-up and its exit status.
#include "commands.hpp"
#include "host.hpp"
#include "hypersample/io/allocator.hpp"
#include "hypersample/io/output_file.hpp"

int main(int count, char** words) {
  hs::io::remove_unfinished_outputs_on_signals();
  hs::io::keep_freed_memory();
  try {
    run_command({words + 1, words + count});
    return 0;
  } catch (const UsageError& error) {
    host().say(hs::io::joined("hypersample: ", error.what(), " (see --help)"));
    return 2;
  } catch (const std::exception& error) {
    host().say("hypersample: " + message_of(error));
    return 1;
  }
}
