root: true
extends: eslint:recommended
env: {browser: true, es6: true}
parserOptions: {ecmaVersion: 2020}
rules:
  eqeqeq: error
  max-len: [error, 100]
  no-var: error
  prefer-const: [error, {destructuring: all}]
  semi: error
  strict: [error, global]
