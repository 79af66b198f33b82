# shellcheck shell=bash
# The documentation sites with the faults of planted_faults.txt, and the hosts that those lead to.

readonly OTHER_HOSTS=(one two three)

planted_rows() {
    grep -v '^#' "$(dirname "${BASH_SOURCE[0]}")/planted_faults.txt"
}

# planted_url SITE REFERENCE PORT
planted_url() {
    if [[ $2 =~ ^//([^/]+)(.*) ]]; then
        echo "http://${BASH_REMATCH[1]}:$3${BASH_REMATCH[2]}"
    else
        echo "http://$1.test:$3$2"
    fi
}

planted_element() {
    case $1 in
    a) echo "<a href=\"$2\">planted</a>" ;;
    area) echo "<map name=m><area href=\"$2\" alt=planted></map>" ;;
    css) echo "<p style=\"background: url($2)\"></p>" ;;
    srcset) echo "<img srcset=\"$2 2x\">" ;;
    style) echo "<link rel=stylesheet href=\"$2\">" ;;
    *) echo "<$1 src=\"$2\"></$1>" ;;
    esac
}

# plant_faults FOLDER PORT: copies each page that gains a fault to FOLDER/SITE, which nginx prefers.
plant_faults() {
    local site page element reference
    while read -r site page element reference _; do
        install -D -m 644 "${DOC_SITES[$site]}/$page" "$1/$site/$page"
        planted_element "$element" "$(planted_url "$site" "$reference" "$2")" >>"$1/$site/$page"
    done < <(planted_rows)
}

# planted_servers FOLDER: server blocks, for start_nginx_anywhere.
planted_servers() {
    local site status
    for site in "${!DOC_SITES[@]}"; do
        echo "server { listen 127.0.0.1:{port}; server_name $site.test; root /;
            location / { try_files $1/$site\$uri ${DOC_SITES[$site]}\$uri =404; }
            location = / { rewrite ^ /index.html; }
            location = /planted/403 { return 403; }
            location = /planted/500 { return 500; }
            location = /planted/502 { return 502; }
            location = /planted/hang-up { return 444; }
            location = /planted/loop { return 302 /planted/round; }
            location = /planted/round { return 302 /planted/loop; }
            location = /planted/to-nothing { return 301 /planted/nothing; }
            location = /planted/to-index { return 301 /index.html; }
            location = /planted/away { return 302 http://two.test:{port}/nothing; } }"
    done
    echo "server { listen 127.0.0.1:{port}; server_name ${OTHER_HOSTS[*]/%/.test};
        default_type text/html; charset utf-8; add_header Retry-After 0 always;"
    for status in 401 403 410 429 500 999; do
        echo "location = /$status { return $status 'No'; }"
    done
    printf '%s\n' "location / { return 404; }
        location = /robots.txt { return 200 'User-agent: *\nDisallow: /disallowed\n'; }
        location = /page { return 200 '<p id=here><a name=café href=/onward>On</a>'; }
        location = /picture.png { return 200 'picture'; }
        location = /no-head { if (\$request_method = HEAD) { return 404; } return 200 'Fine'; }
        location = /challenge { return 403 '<title>Just a moment...</title>'; }
        location = /shield { return 503 '<p>Checking your browser'; }
        location = /loop { return 302 /loop; }
        location = /to-nothing { return 301 /nothing; }
        location = /to-page { return 301 /page; } }"
}
