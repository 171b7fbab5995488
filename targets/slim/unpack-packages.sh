#!/bin/sh
# Usage: unpack-packages.sh FOLDER PACKAGE...
# Unpacks packages from the system's apt sources into FOLDER, without root and without installing.
set -eu
export LC_ALL=C

if ! command -v apt-get >/dev/null; then
    echo "Apache and PHP come from apt, which this system does not have. Serve the application" \
        "in targets/slim/app with your own Apache, and compare it as a url target:" \
        '{name: slim, url: "http://127.0.0.1:8080"}' >&2
    exit 1
fi

mkdir -p "$1"
folder=$(cd "$1" && pwd)
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p lists/partial cache/archives/partial

# Private lists, and none of the system's hooks, which would act on the system's own.
cat >apt.conf <<EOF
Dir::State::Lists "$work/lists";
Dir::Cache "$work/cache";
Dir::Cache::pkgcache "pkgcache.bin";
Debug::NoLocking "true";
APT::Sandbox::User "root";
APT::Install-Recommends "false";
Acquire::Languages "none";
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
EOF
apt() { apt-get -c apt.conf -qq "$@"; }

# A broken third-party source matters only if the packages then cannot be found.
apt update || true

# Apache and PHP are always our own copies. Libraries are fetched only where the system lacks them.
if ! apt --simulate -o Dir::State::status=/dev/null install "$@" >everything; then
    echo "apt cannot supply $*. Check the network and the sources in /etc/apt" \
        "(Ubuntu needs universe), or compare your own Apache as a url target." >&2
    exit 1
fi
apt --simulate install "$@" >lacking
{
    awk '$1 == "Inst" && $2 ~ /php|apache2|pdepend/ { print $2 }' everything
    awk '$1 == "Inst" { print $2 }' lacking
} | sort -u | xargs apt-get -c apt.conf -qq download

for package in *.deb; do
    dpkg --extract "$package" "$folder"
done

# Names without a version or an architecture, so that nothing else depends on either.
cd "$folder"
mkdir -p "usr/lib/$(uname -m)-linux-gnu"
ln -s "usr/lib/$(uname -m)-linux-gnu" libraries
ln -s usr/bin/php[0-9]* php
ln -s usr/lib/php/20* extensions
ln -s usr/lib/php/*/php.ini-production php.ini
for module in usr/lib/apache2/modules/libphp*.so; do
    if [ -f "$module" ]; then ln -s "$module" mod_php.so; fi
done
