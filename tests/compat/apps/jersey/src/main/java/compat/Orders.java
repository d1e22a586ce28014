package compat;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.ws.rs.FormParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.Suspended;
import jakarta.ws.rs.core.Context;

import java.util.Map;

@Path("orders")
public class Orders {
    @PUT
    @Path("{id}")
    @Produces("application/json")
    public Map<String, Object> put(@PathParam("id") int id, Map<String, Object> order) {
        return Map.of("id", id, "item", order.get("item"));
    }

    @POST
    public String remember(@FormParam("item") String item, @Context HttpServletRequest request) {
        Object before = request.getSession().getAttribute("item");
        request.getSession().setAttribute("item", item);
        return before + " then " + item;
    }

    @GET
    @Path("later")
    public void later(@Suspended AsyncResponse response) {
        new Thread(() -> response.resume("later")).start();
    }
}
