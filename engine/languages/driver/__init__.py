"""What the C, C++, Java and JavaScript toolchains share: the plan of calls, the test loop and the build cache."""
