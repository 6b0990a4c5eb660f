# Copy this folder anywhere, and with Kernelscope installed:
#
#     cmake -B build && cmake --build build && kernelscope build/waves.so
cmake_minimum_required(VERSION 3.18)
project(waves LANGUAGES C)

find_package(Kernelscope REQUIRED)
kernelscope_add_plugin(waves SOURCES waves.c KERNELS kernels)
