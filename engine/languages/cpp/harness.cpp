#include "harness.hpp"

namespace repairlab {
RL_USUAL_TYPES()
}

extern "C" void rl_flush() {
    std::cout.flush();
    fflush(stdout);
}
