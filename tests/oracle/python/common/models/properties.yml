models:
  - {name: plain, config: {meta: {least: 2}}}
