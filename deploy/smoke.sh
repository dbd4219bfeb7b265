#!/bin/sh
# Checks a running shop through its public address, and plays a small hidden sale on it. It leaves nothing behind.
#
#   FLASHMALL_ADMIN_KEY=... deploy/smoke.sh https://shop.example.com
set -eu
url=${1:?the address of the shop?}
: "${FLASHMALL_ADMIN_KEY:?the key of an operator?}"

# expect STATUS PATH
expect() {
	status=$(curl --silent --show-error --max-time 10 --output /dev/null --write-out '%{http_code}' "${url%/}$2")
	echo "$status $2"
	if [ "$status" != "$1" ]; then
		echo "wanted $1" >&2
		exit 1
	fi
}

expect 200 /readyz
expect 200 /zh/
expect 200 /en/
expect 200 '/api/v1/search?q=a'
expect 401 /api/v1/orders
expect 401 /api/v1/admin/orders
expect 401 /metrics

report=$(mktemp)
trap 'rm -f "$report"' EXIT
"${FLASHMALL:-flashmall}" rehearse --url "$url" --buyers 200 --quota 20 --pay-within 2s --report "$report"
echo "the shop works"
