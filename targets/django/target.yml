title: Django on Gunicorn
tools: [python]
needs: [mysql]
build:
  - uv pip install --no-config --target packages --compile-bytecode --require-hashes -r requirements.txt
build-inputs: [requirements.txt]
command: [python, -m, gunicorn, --config, "python:django_target.gunicorn_settings"]
ready: /health
env:
  PYTHONPATH: ${TARGET_DIR}/packages
  DJANGO_SETTINGS_MODULE: django_target.settings
routes: [health, page, records, fibonacci, json, table]
versions:
  Python: [python, -c, "import platform; print(platform.python_version())"]
  Django: sed -n 's/^django==\([^ ]*\).*/\1/p' requirements.txt
  Gunicorn: sed -n 's/^gunicorn==\([^ ]*\).*/\1/p' requirements.txt
  mysqlclient: [python, -c, "import MySQLdb; print(*MySQLdb.version_info[:3], sep='.')"]
notes:
  - >-
    Gunicorn runs two workers for each core that it is given, and one more. They are its threaded
    kind, because the default kind closes every connection. Django has no pool for MySQL, so each
    thread keeps one connection, and there are about as many threads as the other stacks' pools hold.
  - >-
    It reads through Django's ORM, where the other stacks send SQL. Of a new project's middleware it
    has only CommonMiddleware: no sessions, logins, CSRF checks or security headers, as in the others.
