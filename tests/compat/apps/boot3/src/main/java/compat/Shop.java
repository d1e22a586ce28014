package compat;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.web.servlet.support.SpringBootServletInitializer;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.WebRequest;
import org.springframework.web.multipart.MultipartFile;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;

/** Names no servlet type, so that it builds for either namespace. */
@SpringBootApplication
@RestController
public class Shop extends SpringBootServletInitializer {
    public record Order(String item, int count) {}

    public static void main(String[] arguments) {
        SpringApplication.run(Shop.class, arguments);
    }

    @GetMapping("/hello")
    String hello(@RequestParam(defaultValue = "world") String name) {
        return "hello " + name;
    }

    @GetMapping("/version")
    String version() {
        return SpringBootVersion.getVersion();
    }

    @PostMapping("/orders/{id}")
    Map<String, Object> order(@PathVariable int id, @RequestBody Order order) {
        return Map.of("id", id, "item", order.item(), "total", order.count() * 3);
    }

    @PostMapping("/basket")
    String basket(@RequestParam String item, WebRequest request) {
        Object before = request.getAttribute("basket", WebRequest.SCOPE_SESSION);
        String basket = before == null ? item : before + "," + item;
        request.setAttribute("basket", basket, WebRequest.SCOPE_SESSION);
        return basket;
    }

    @PostMapping("/upload")
    String upload(@RequestParam MultipartFile file) throws IOException {
        return file.getOriginalFilename() + " " + file.getBytes().length;
    }

    @GetMapping("/later")
    Callable<String> later() {
        return () -> "later";
    }

    @GetMapping("/events")
    SseEmitter events() throws IOException {
        SseEmitter events = new SseEmitter();
        events.send("one");
        events.send("two");
        events.complete();
        return events;
    }

    @GetMapping("/view")
    ModelAndView view() {
        return new ModelAndView("/WEB-INF/view.jsp", "items", new String[] {"tea", "<pot>"});
    }

    @GetMapping("/broken")
    String broken() {
        throw new IllegalStateException("broken on purpose");
    }
}
