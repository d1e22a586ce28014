package hostel.jakarta;

/* javax-begin
import java.io.IOException;
import javax.servlet.GenericServlet;
import javax.servlet.Servlet;
import javax.servlet.ServletException;
import javax.servlet.ServletRequest;
import javax.servlet.ServletResponse;

// Lets one request at a time into a SingleThreadModel servlet, which only javax has.
@SuppressWarnings({"deprecation", "serial"})
final class SerialServlet extends GenericServlet {
    private final Servlet servlet;

    SerialServlet(Servlet servlet) {
        this.servlet = servlet;
    }

    static Servlet around(Servlet servlet) {
        return servlet instanceof javax.servlet.SingleThreadModel
                ? new SerialServlet(servlet)
                : servlet;
    }

    @Override
    public void service(ServletRequest request, ServletResponse response)
            throws ServletException, IOException {
        synchronized (servlet) {
            servlet.service(request, response);
        }
    }
}
javax-end */
