add_executable(tidemark-probed probes/probe.cc)
target_link_libraries(tidemark-probed PRIVATE cli)
