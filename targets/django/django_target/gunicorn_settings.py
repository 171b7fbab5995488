"""How Gunicorn serves the project."""

import math
from os import environ, process_cpu_count

wsgi_app = "django.core.wsgi:get_wsgi_application()"
preload_app = True
bind = f"{environ['HOST']}:{environ['PORT']}"
workers = int(environ.get("WORKERS", 2 * (process_cpu_count() or 1) + 1))
worker_class = "gthread"
threads = math.ceil(int(environ["DB_POOL_SIZE"]) / workers)  # each keeps one connection to MySQL

backlog = 4096
worker_connections = 4096  # one worker may accept all of the users
keepalive = 3600  # connections sit idle while the other targets have their turn

loglevel = "warning"
worker_tmp_dir = environ["SCRATCH_DIR"]
control_socket_disable = True  # it would be made outside the scratch folder
