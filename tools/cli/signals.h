/* Leaves no partial file behind when the command is ended from outside, or crashes. */
#pragma once

/*
 * Has the listed files removed by every signal that ends the process and can be caught, and by
 * exit(). The process still ends by that signal. One that is ignored, as under nohup, stays
 * ignored. Workers inherit all this, and a signal ends them before it ends their parent.
 */
void remove_on_termination(void);
