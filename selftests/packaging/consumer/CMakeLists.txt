# SPDX-License-Identifier: GPL-2.0
cmake_minimum_required(VERSION 3.13)
project(consumer C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(msgq REQUIRED IMPORTED_TARGET msgq>=0.1)
pkg_check_modules(msgq_uring REQUIRED IMPORTED_TARGET msgq-uring)

add_executable(consumer consumer.c)
target_link_libraries(consumer PRIVATE PkgConfig::msgq PkgConfig::msgq_uring)
