#include "tests/support/packing.h"

#define ZLIB_CONST
#include <brotli/encode.h>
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

span as_brotli(span plain) {
    buffer packed = {0};
    size_t length = BrotliEncoderMaxCompressedSize(plain.length);
    assert_true(BrotliEncoderCompress(5, BROTLI_DEFAULT_WINDOW, BROTLI_MODE_TEXT, plain.length,
                                      (const uint8_t *)plain.data, &length,
                                      (uint8_t *)buffer_reserve(&packed, length)));
    packed.length = length;
    return kept_span(&packed);
}
