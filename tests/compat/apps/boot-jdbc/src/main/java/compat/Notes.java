package compat;

import jakarta.validation.Valid;
import jakarta.validation.constraints.Size;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.web.servlet.support.SpringBootServletInitializer;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.validation.BindingResult;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.ModelAndView;

import java.security.Principal;
import java.util.List;

@SpringBootApplication
public class Notes extends SpringBootServletInitializer {
    /** The message is an EL expression, so validation needs an ExpressionFactory. */
    public record Note(
            @Size(max = 10, message = "shorten ${validatedValue} to under ${max + 1}")
                    String text) {}

    public static void main(String[] arguments) {
        SpringApplication.run(Notes.class, arguments);
    }

    @Bean
    SecurityFilterChain security(HttpSecurity http) throws Exception {
        return http.authorizeHttpRequests(
                        rules ->
                                rules.requestMatchers("/private")
                                        .authenticated()
                                        .anyRequest()
                                        .permitAll())
                .csrf(csrf -> csrf.ignoringRequestMatchers("/notes"))
                .formLogin(Customizer.withDefaults())
                .build();
    }

    @RestController
    static class Pages {
        private final JdbcTemplate database;

        Pages(JdbcTemplate database) {
            this.database = database;
        }

        @GetMapping("/notes")
        List<String> notes() {
            return database.queryForList("select text from note order by id", String.class);
        }

        @PostMapping("/notes")
        String add(@Valid Note note, BindingResult faults) {
            if (faults.hasErrors()) {
                return faults.getFieldError().getDefaultMessage();
            }
            database.update("insert into note (text) values (?)", note.text());
            return "added";
        }

        @GetMapping("/private")
        ModelAndView page(Principal user) {
            return new ModelAndView("private", "user", user.getName());
        }
    }
}
