title: Slim on Apache with mod_php
needs: [mysql, large-file]
build:
- [sh, unpack-packages.sh, packages, apache2-bin, libapache2-mod-php, php-mysql, php-slim, php-twig]
build-inputs: [unpack-packages.sh]
setup:
- [sh, stage.sh]
env:
  LD_LIBRARY_PATH: ${TARGET_DIR}/packages/libraries
  PHP_INI_SCAN_DIR: ${TARGET_DIR}/conf.d
command: [packages/usr/sbin/apache2, -d, $TARGET_DIR/packages, -f, $TARGET_DIR/httpd.conf, -DFOREGROUND]
ready: /health
routes: [health, page, records, fibonacci, delay, primes, file, json, table]
versions:
  Apache: packages/usr/sbin/apache2 -v | sed 's|.*Apache/||'
  PHP: PHP_INI_SCAN_DIR= packages/php -n -r 'echo PHP_VERSION;'
  Slim: sed -n "s/.*const VERSION = '\(.*\)';/\1/p" packages/usr/share/php/Slim/App.php
  Twig: sed -n "s/.*const VERSION = '\(.*\)';/\1/p" packages/usr/share/php/Twig/Environment.php
notes:
- >-
  Apache keeps Debian's limit of 150 prefork workers, which it starts as load arrives and retires
  when idle. Requests that wait 100 ms can therefore never pass 1500 a second.
- >-
  Unlike Debian's default, Apache closes each connection, because an idle one would hold a worker
  and starve other users. It has a listen backlog of 4096 and no access log, like the other targets.
- >-
  PHP has Debian's production settings: OPcache on and its JIT off. It has no pool, so each worker
  keeps one PDO connection, and it reads the page from disk on every request.
