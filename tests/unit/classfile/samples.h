/* samples.h: real class files for tests. They last until the test exits. */
#pragma once

#include "hostel/loader.h"
#include "support/files.h"

/* A loader with the JDK and nothing else. */
struct loader *sample_loader(void);

struct bytes sample_from_jdk(const char *name);

/* A class of tests/mutants/fixtures/modern, such as "Shape$Circle". */
struct bytes sample_compiled(const char *name);
