/* trim.h: gives the memory of closed connections back to the system. A loop passes from thread to
 * thread, and glibc keeps a heap for each, so every heap would grow to the largest crowd that it
 * had ever held, and stay so. Safe on any thread. */
#pragma once

void trim_note_close(void);
