package compat;

import jakarta.enterprise.context.SessionScoped;
import jakarta.inject.Named;

import java.io.Serializable;

@Named
@SessionScoped
public class Guest implements Serializable {
    private String name;
    private int visits;

    public String getName() {
        return name;
    }

    public void setName(String name) {
        this.name = name;
    }

    public int getVisits() {
        return visits;
    }

    public String sign() {
        visits++;
        return "thanks?faces-redirect=true";
    }
}
