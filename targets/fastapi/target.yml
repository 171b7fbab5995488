title: FastAPI on Uvicorn
tools: [python]
needs: [mysql]
build:
  - uv pip install --no-config --target packages --compile-bytecode --require-hashes -r requirements.txt
build-inputs: [requirements.txt]
command: [python, -m, fastapi_target]
ready: /health
env:
  PYTHONPATH: ${TARGET_DIR}/packages
routes: [health, page, records, fibonacci, json, table]
versions:
  Python: [python, -c, "import platform; print(platform.python_version())"]
  FastAPI: sed -n 's/^fastapi==\([^ ]*\).*/\1/p' requirements.txt
  Uvicorn: sed -n 's/^uvicorn==\([^ ]*\).*/\1/p' requirements.txt
  Jinja: sed -n 's/^jinja2==\([^ ]*\).*/\1/p' requirements.txt
  asyncmy: sed -n 's/^asyncmy==\([^ ]*\).*/\1/p' requirements.txt
notes:
  - >-
    It runs one Uvicorn worker for each core that it is given, with uvloop and httptools. Every
    route is async, Pydantic checks and writes its JSON, and it sends SQL with no ORM.
