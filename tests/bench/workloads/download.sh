# shellcheck shell=bash
# One body of 2 GB that does not compress: memory.
bytes=$(shrunk $((2 << 30)))
mkdir site
head -c "$bytes" /dev/urandom >site/large.bin
use_nginx 1 "server { listen 8000; root $SCRATCH/site; sendfile on; }"
echo http://site0.test:8000/large.bin | tee seeds.txt >expected.txt

target "peak MB" trawl:peak_mb under 100
target "seconds" trawl:wall_s

round() {
    measure_trawl --max-body 4G
    amend ".bytes = $(jq -s '.[0].bytes' work/out/pages.jsonl || echo null)
        | .warc_bytes = $(du -sb work/out/warc | cut -f1 || echo null)"
    record_if_clean trawl ".bytes == $bytes and .warc_bytes >= $bytes"
}
