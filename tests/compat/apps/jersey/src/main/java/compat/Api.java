package compat;

import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.core.Application;

/** Lists no resources, so Jersey takes them from its initializer's matches. */
@ApplicationPath("api")
public class Api extends Application {}
