/* tests/support/packing.h: bytes in each content coding. Results last until the program ends. */
#ifndef TESTS_SUPPORT_PACKING_H
#define TESTS_SUPPORT_PACKING_H
#include "parse/base/span.h"

span as_gzip(span plain);
span as_zlib(span plain);
span as_bare_deflate(span plain);
span as_zstd(span plain);
span as_brotli(span plain);
#endif
