# shellcheck shell=bash
# An nginx of one's own and Debian's documentation sites, for the sites test and the benchmark.

# shellcheck disable=SC2034 # for the scripts that source this
declare -rA DOC_SITES=(
    [python]=/usr/share/doc/python3.11/html
    [postgresql]=/usr/share/doc/postgresql-doc-15/html
    [sqlite]=/usr/share/doc/sqlite3
)

# make_certificate FOLDER [NAME...]: writes certificate.pem and key.pem, for 127.0.0.1 and the names.
make_certificate() {
    local name names=IP:127.0.0.1
    for name in "${@:2}"; do names+=,DNS:$name; done
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 2 \
        -subj '/CN=trawl tests' -addext "subjectAltName=$names" \
        -keyout "$1/key.pem" -out "$1/certificate.pem" 2>/dev/null
}

# start_nginx FOLDER SERVER-BLOCKS: returns once nginx listens. FOLDER holds the certificate, and
# gains access.log with lines of URL, status, protocol, content coding and type.
start_nginx() {
    local user=
    ((EUID)) || user='user root;'
    cat >"$1/nginx.conf" <<END
$user
worker_processes auto;
pid nginx.pid;
events { worker_connections $(($(ulimit -n) < 65536 ? $(ulimit -n) : 65536)); }
http {
    include /etc/nginx/mime.types;
    log_format audit '\$scheme://\$host:\$server_port\$request_uri \$status \$server_protocol '
                     '\$sent_http_content_encoding \$sent_http_content_type';
    access_log access.log audit;
    $(printf '%s_temp_path temp; ' client_body proxy fastcgi uwsgi scgi)
    keepalive_requests 1000000;
    ssl_protocols TLSv1.2 TLSv1.3;
    ssl_certificate certificate.pem;
    ssl_certificate_key key.pem;
    $2
}
END
    : >"$1/access.log"
    nginx -p "$1" -c nginx.conf -e error.log 2>>"$1/error.log" || return
    until [[ -s $1/nginx.pid ]]; do sleep 0.02; done
}

# start_nginx_anywhere FOLDER SERVER-BLOCKS: the same, with a free port for {port} and the next for
# {port+1}, as nginx cannot pick one itself. Sets `port`.
start_nginx_anywhere() {
    local blocks
    for _ in {1..10}; do
        port=$((10000 + RANDOM % 20000))
        blocks=${2//'{port}'/$port}
        start_nginx "$1" "${blocks//'{port+1}'/$((port + 1))}" && return
    done
    die "nginx did not start: $(tail -n 3 "$1/error.log")"
}

# stop_nginx FOLDER: does nothing when none runs there.
stop_nginx() {
    [[ -s $1/nginx.pid ]] || return 0
    kill "$(<"$1/nginx.pid")" || return 0
    while [[ -e $1/nginx.pid ]]; do sleep 0.02; done
}

# html_pages LOG: the HTML pages that nginx served, sorted.
html_pages() {
    awk '$2 == 200 && $5 ~ /^text\/html/ { print $1 }' "$1" | sort -u
}

# wget_pages FOLDER WGET-ARGUMENT...: the HTML pages that `wget -r` gets from FOLDER's nginx.
wget_pages() {
    : >"$1/access.log"
    # wget's code 8 stands for error replies, and the sites have a few broken links.
    wget --no-config --no-proxy -q -r -l inf --delete-after --ca-certificate="$1/certificate.pem" \
        -P "$1/wget" "${@:2}" || (($? == 8)) || return
    html_pages "$1/access.log"
}
