package compat;

import jakarta.websocket.OnMessage;
import jakarta.websocket.server.PathParam;
import jakarta.websocket.server.ServerEndpoint;

@ServerEndpoint("/echo/{room}")
public class Echo {
    @OnMessage
    public String echo(@PathParam("room") String room, String message) {
        return room + ": " + message;
    }
}
