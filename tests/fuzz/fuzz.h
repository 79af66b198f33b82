/* tests/fuzz/fuzz.h: what each NAME_fuzz.c defines. It links with libFuzzer (scripts/fuzz) or with
 * mutation_driver.c, as a quick property test. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* Returns 0, or aborts when a property fails. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
/* Inputs to start from, ended by NULL. */
extern const char *const fuzz_samples[];

#define FUZZ_REQUIRE(property)                                                                     \
    ((property)                                                                                    \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #property), abort()))
#endif
