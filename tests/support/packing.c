#include "tests/support/packing.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "tests/support/check.h"
#include "tests/support/text.h"

static span deflated(span plain, int window_bits) {
    z_stream stream = {.next_in = (const Bytef *)plain.data, .avail_in = (uInt)plain.length};
    buffer packed = {0};
    assert_int_equal(
        deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY), Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, plain.length);
    stream.next_out = (Bytef *)buffer_reserve(&packed, stream.avail_out);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    packed.length = stream.total_out;
    deflateEnd(&stream);
    return kept_span(&packed);
}

span as_gzip(span plain) {
    return deflated(plain, 16 + MAX_WBITS);
}

span as_zlib(span plain) {
    return deflated(plain, MAX_WBITS);
}

span as_bare_deflate(span plain) {
    return deflated(plain, -MAX_WBITS);
}

span as_zstd(span plain) {
    buffer packed = {0};
    size_t room = ZSTD_compressBound(plain.length);
    packed.length = ZSTD_compress(buffer_reserve(&packed, room), room, plain.data, plain.length, 1);
    assert_false(ZSTD_isError(packed.length));
    return kept_span(&packed);
}

/* RFC 7932, section 9: one uncompressed meta-block and an empty last one, so no encoder is needed.
 */
span as_brotli(span plain) {
    enum {
        UNCOMPRESSED = 1 << 20,
        LAST_AND_EMPTY = 3
    };
    assert_in_range(plain.length, 1, 1 << 16);
    buffer packed = {0};
    size_t header = (plain.length - 1) << 4 | UNCOMPRESSED;
    for (int shift = 0; shift < 24; shift += 8)
        buffer_push(&packed, (char)(header >> shift));
    buffer_append(&packed, plain);
    buffer_push(&packed, LAST_AND_EMPTY);
    return kept_span(&packed);
}
