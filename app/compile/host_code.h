// Takes the host code out of a file of CUDA C, of which only the kernels are to be built.
#ifndef COMPILE_HOST_CODE_H
#define COMPILE_HOST_CODE_H

// Overwrites with spaces each function that is not marked for the device and that no device code
// can reach, such as main(), and the headers that only such code needs. It does the same to
// kernels' prototypes, which only a host needs. Every line keeps its number.
void blank_host_code(char *text);

#endif
