package sample;

import greeter.Greeter;

import jakarta.servlet.annotation.WebServlet;

/** The page of an app that was written for greeter 2. */
@WebServlet("")
public final class Greeter2Page extends LibraryPage {
    private static final long serialVersionUID = 1;

    @Override
    protected String greeting() {
        return new Greeter("Good day").greet("world");
    }
}
