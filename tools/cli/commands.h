#pragma once

enum { EXIT_USAGE = 2 };

/* Each gets the arguments from its own name on, and returns the exit code. */
int command_advise(int argc, const char **argv);
int command_compare(int argc, const char **argv);
int command_doctor(int argc, const char **argv);
int command_inspect(int argc, const char **argv);
int command_repack(int argc, const char **argv);
int command_run(int argc, const char **argv);
int command_suggest(int argc, const char **argv);
int command_verify(int argc, const char **argv);
