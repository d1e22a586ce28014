/* The InnerClasses attribute. HotSpot refuses a repeated row, but it drops the whole attribute,
 * with no error, if it first meets a class that encloses itself or has two different rows. */
#include "classfile/parser.h"

enum { ROW_SIZE = 8, SEARCH_LIMIT = 1000000 };

struct inner_row {
    uint16_t inner, outer, name, flags;
};

struct inner_table {
    struct parser *parser;
    struct bytes rows;
    size_t searches_left;
};

static bool read_row(const struct inner_table *table, size_t at, struct inner_row *row) {
    const uint8_t *data = table->rows.data + at;
    *row = (struct inner_row){bytes_u2(data), bytes_u2(data + 2), bytes_u2(data + 4),
                              bytes_u2(data + 6)};
    return check_class_flags(table->parser, &row->flags);
}

static bool check_row(struct parser *p, struct inner_row row) {
    if (!parser_expect(p, row.inner, CONSTANT_CLASS, "an inner class") ||
        (row.outer && !parser_expect(p, row.outer, CONSTANT_CLASS, "an outer class")) ||
        (row.name && !parser_expect(p, row.name, CONSTANT_UTF8, "the name of an inner class")))
        return false;
    if (row.outer && classfile_text(p->file, row.outer).data[0] == '[')
        return parser_fail(p, "the outer class #%u is an array", row.outer);
    return row.inner != row.outer || parser_fail(p, "class #%u is its own outer class", row.inner);
}

static bool same_class(const struct inner_table *table, size_t a, size_t b) {
    const struct classfile *file = table->parser->file;
    return a && b && str_equal(classfile_text(file, a), classfile_text(file, b));
}

static size_t outer_of(struct inner_table *table, size_t class) {
    for (size_t at = 0; class && at < table->rows.len && table->searches_left; at += ROW_SIZE) {
        table->searches_left--;
        if (same_class(table, bytes_u2(table->rows.data + at), class))
            return bytes_u2(table->rows.data + at + 2);
    }
    return 0;
}

static bool leads_to_cycle(struct inner_table *table, size_t at) {
    size_t slow = bytes_u2(table->rows.data + at), fast = bytes_u2(table->rows.data + at + 2);
    for (; fast; slow = outer_of(table, slow), fast = outer_of(table, outer_of(table, fast)))
        if (same_class(table, slow, fast))
            return true;
    return false;
}

/* Some class has two rows, and the set marks each such class. */
static bool judge_repetition(struct inner_table *table) {
    size_t at = 0;
    for (;; at += ROW_SIZE) {
        if (leads_to_cycle(table, at))
            return true;
        if (keys_find(table->parser, bytes_u2(table->rows.data + at))->marked)
            break;
    }
    struct inner_row first, second;
    read_row(table, at, &first);
    do
        read_row(table, at += ROW_SIZE, &second);
    while (second.inner != first.inner);
    return memcmp(&first, &second, sizeof first) != 0 ||
           parser_fail(table->parser, "InnerClasses repeats the row of class #%u", first.inner);
}

bool read_inner_classes(struct parser *p, struct reader *in) {
    /* Before Java 5 the attribute's length is not held against its content. */
    struct reader loose = {in->at, p->file->bytes.data + p->file->bytes.len, false};
    if (p->file->major < JAVA_5) {
        read_span(in, reader_left(in));
        in = &loose;
    }
    size_t count = read_u2(in);
    struct inner_table table = {p, read_bytes(in, ROW_SIZE * count), SEARCH_LIMIT};
    if (in->overrun)
        return parser_fail(p, "truncated in the InnerClasses attribute");
    keys_begin(p, count);
    bool repeats = false;
    for (size_t at = 0; at < table.rows.len; at += ROW_SIZE) {
        struct inner_row row;
        if (!read_row(&table, at, &row) || !check_row(p, row))
            return false;
        if (!keys_add(p, row.inner))
            repeats = keys_find(p, row.inner)->marked = true;
    }
    return !repeats || p->file->major < JAVA_5 || judge_repetition(&table);
}
