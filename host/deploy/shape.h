/* shape.h: what an archive is, judging by the names in it. Safe on any thread. */
#pragma once

#include "deploy/drop.h"

/* For an upload, which has no ending to go by. A jar has classes or web resources, and no WEB-INF.
 * All else is a WAR, which may hold only static files. */
bool shape_detect_kind(const char *archive, enum app_kind *kind, struct error *err);

/* Refuses an unpacked WAR that was packed from one folder too high. It would start with none of its
 * servlets, and offer its classes and settings for download. */
bool shape_check_war(const char *root, struct error *err);
