comparison:
  targets:
  - {name: main, git: main, command: [$PYTHON, shop.py]}
  - {name: branch, command: [$PYTHON, shop.py]}
  users: 8
  requests: 600
  fail-if-worse:
    {throughput: 10%, mean: 10%, p50: 25%, p90: 25%, p95: 25%, p99: 50%, cpu: 15%, memory: 20%}
  max-time: 90s
  report: comparison
  overwrite: true

execution:
- scenario: shop

scenarios:
  shop:
    requests:
    - once:
      - label: login
        url: /login
        method: POST
        body: {user: "customer${__threadNum}", password: open-sesame}
    - {label: products, url: /products, assert: &ok [{subject: http-code, contains: [200]}]}
    - {label: search, url: "/search?q=green", assert: *ok}
    - {label: cart, url: /cart, assert: *ok}
    - {label: orders, url: /orders, assert: *ok}

provisioning: stackmeter
settings: {check-updates: false, artifacts-dir: "~/.bzt/artifacts/%Y-%m-%d_%H-%M-%S.%f"}
