#!/bin/sh
# Make sure that the browser tests have a Chromium and, where npm is installed, axe-core.
# Usage: get_browser.sh PYTHON
set -eu

from_debian() {
    [ "$(id -u)" = 0 ] && [ -f /etc/debian_version ] && ! grep -qi ubuntu /etc/os-release &&
        apt-get update -qq &&
        DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
            chromium fonts-dejavu-core
}

command -v chromium >/dev/null || from_debian || "$1" -m playwright install --with-deps chromium

if command -v npm >/dev/null; then
    make node_modules
fi
