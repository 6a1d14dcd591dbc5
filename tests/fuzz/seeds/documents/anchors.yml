base: &base {a: yes, b: 2.10}
list:
  - <<: *base
    c: ~
  - "quoted"
  - |
    lines
