#!/bin/sh
# PHP_CodeSniffer and PHPMD, from apt without root, as the slim target gets its own packages.
set -eu

tools=$(python - <<'EOF'
import subprocess
import sys

from stackmeter.tools.cache import cached

unpack = ["sh", "targets/slim/unpack-packages.sh"]
packages = ["php-codesniffer", "phpmd"]
print(cached("php-lint", lambda to: subprocess.run([*unpack, to, *packages], stdout=sys.stderr, check=True)))
EOF
)

php() {
    LD_LIBRARY_PATH="$tools/libraries" "$tools/php" -n \
        -d "extension_dir=\"$tools/extensions\"" -d "include_path=\"$tools/usr/share/php\"" \
        -d 'error_reporting=E_ALL & ~E_DEPRECATED' \
        -d extension=ctype -d extension=tokenizer -d extension=xml -d extension=dom \
        -d extension=simplexml -d extension=xmlwriter -d extension=mbstring -d extension=iconv "$@"
}

php "$tools/usr/bin/phpcs" --standard=PSR12 targets/slim/app
php "$tools/usr/bin/phpmd" targets/slim/app text targets/slim/phpmd.xml
