title: Go's net/http
tools: [go]
needs: [mysql]
build:
  - go build -o server .
build-inputs: [go.mod, go.sum, "*.go", table.html]
command: [./server]
ready: /health
routes: [health, page, records, fibonacci, json, table]
versions:
  Go: go env GOVERSION | sed 's/^go//'
  Go-MySQL-Driver: go version -m server | awk '/go-sql-driver/ {print substr($3, 2)}'
notes:
  - >-
    It has no framework: routing, JSON, templates and the pool are the standard library's. Go uses
    every core that it is given. Its two SQL statements are prepared once for each connection.
