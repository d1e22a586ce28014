package sample;

import greeter.Greeter;

import jakarta.servlet.annotation.WebServlet;

/** The page of an app that was written for greeter 1. */
@WebServlet("")
public final class Greeter1Page extends LibraryPage {
    private static final long serialVersionUID = 1;

    @Override
    protected String greeting() {
        return Greeter.greet("world");
    }
}
