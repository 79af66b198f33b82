/* Alone in its file, so that the linker takes it only for a program without a main of its own. */
#include "tests/support/scenario.h"

int main(int argc, char **argv) {
    return scenario_run_all(argv[0], argc > 1 ? argv[1] : "*");
}
