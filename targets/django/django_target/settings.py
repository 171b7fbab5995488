"""Production settings."""

import secrets
from os import environ

DEBUG = False
SECRET_KEY = secrets.token_hex()  # nothing is signed
ALLOWED_HOSTS = [environ["HOST"], "localhost"]
USE_I18N = False

ROOT_URLCONF = "django_target.urls"
INSTALLED_APPS = ["django_target"]
MIDDLEWARE = ["django.middleware.common.CommonMiddleware"]
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.mysql",
        "HOST": environ["DB_HOST"],
        "PORT": environ["DB_PORT"],
        "NAME": environ["DB_NAME"],
        "USER": environ["DB_USER"],
        "PASSWORD": environ["DB_PASSWORD"],
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # Without TLS, the first login after MySQL starts encrypts the password with this key.
            "server_public_key_path": environ["DB_PUBLIC_KEY_FILE"],
            "connect_timeout": 10,
            "read_timeout": 10,
        },
    }
}

# Without DEBUG, Django would only mail its errors.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"console": {"class": "logging.StreamHandler", "level": "ERROR"}},
    "root": {"handlers": ["console"]},
}
