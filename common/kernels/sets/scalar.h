/* Plain C, for any CPU. It has no vectors, so a kernel compiles to its reference form. */
#pragma once

#define HAVE_VECTORS 0
