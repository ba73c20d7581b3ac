add_executable(learn_tests agents_test.cpp run_test.cpp tensors_test.cpp trainer_test.cpp)
target_link_libraries(learn_tests PRIVATE vacate::torch GTest::gmock_main)
vacate_own_runtime(learn_tests)
# LibTorch's headers take long to optimise, and the work is done in the libraries.
target_compile_options(learn_tests PRIVATE -O0)

# Two processes rather than one per test, because each one loads LibTorch.
add_test(NAME learn COMMAND learn_tests --gtest_filter=-*Gpu*)
add_test(NAME learn.gpu COMMAND learn_tests --gtest_filter=*Gpu*)
set_tests_properties(learn.gpu PROPERTIES SKIP_REGULAR_EXPRESSION "no GPU")
