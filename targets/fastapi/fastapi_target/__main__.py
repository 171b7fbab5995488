"""Serve the routes with Uvicorn."""

import os

import uvicorn

if __name__ == "__main__":
    # The workers divide the pool by this number.
    workers = os.environ.setdefault("WORKERS", str(os.process_cpu_count()))
    uvicorn.run(
        "fastapi_target.routes:app",
        host=os.environ["HOST"],
        port=int(os.environ["PORT"]),
        workers=int(workers),
        backlog=4096,
        timeout_keep_alive=3600,  # connections sit idle while the other targets have their turn
        access_log=False,
        log_level="warning",
    )
