#include <criterion/criterion.h>

#include "servlet/route.h"

static void expect_context_path(const char *uri, const char *context_path, const char *expected) {
    struct arena *arena = arena_new();
    struct str found = route_context_path(arena, str_from(uri), str_from(context_path));
    cr_expect_str_eq(arena_cstr(arena, found), expected, "for %s", uri);
    arena_free(arena);
}

Test(route, the_context_path_is_a_prefix_of_the_uri_as_it_was_sent) {
    expect_context_path("/shop/cart", "/shop", "/shop");
    expect_context_path("/shop/cart", "", "");
    expect_context_path("/sh%6Fp/cart", "/shop", "/sh%6Fp");
    expect_context_path("/caf%C3%A9/a/menu", "/café/a", "/caf%C3%A9/a");
    expect_context_path("/shop;v=1/cart", "/shop", "/shop;v=1");
    expect_context_path("/shopping/../shop/cart", "/shop", "/shopping/../shop");
}

Test(route, the_context_path_never_names_another_host) {
    expect_context_path("//shop/cart", "/shop", "/shop");
    expect_context_path("//other.test/../shop/cart", "/shop", "/other.test/../shop");
}

Test(route, a_uri_of_many_segments_gets_the_plain_context_path) {
    g_autoptr(GString) uri = g_string_new(NULL);
    for (int i = 0; i < 5000; i++)
        g_string_append(uri, "/.");
    expect_context_path(g_string_append(uri, "/a%20b/cart")->str, "/a b", "/a%20b");
}
