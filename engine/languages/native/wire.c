/* The test loop of C and C++ answers. docs/languages.md describes the lines it reads and writes.
   It is built with AddressSanitizer, so a result that points at bad memory is reported when it is written out. */
#define _GNU_SOURCE
#include "wire.h"

#include <math.h>
#include <sanitizer/common_interface_defs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum kind { NOTHING, BOOLEAN, INTEGER, REAL, TEXT, ARRAY };
enum { MOST_NODES = 2000000 };

struct rl_value {
    enum kind kind;
    size_t length;
    union {
        long long integer;
        double real;
        char *text;
        rl_value *items;
    };
};

static FILE *requests, *replies;
static void *first_tree;
static char *result;
static size_t used, capacity;

/* C++ answers may untie cout from stdout, so their harness overrides this. */
__attribute__((weak)) void rl_flush(void) { fflush(stdout); }

static void reply(const char *word, const char *text, size_t length) {
    struct timespec spent;
    rl_flush();
    syscall(SYS_clock_gettime, CLOCK_PROCESS_CPUTIME_ID, &spent);
    fprintf(replies, "\036repairlab %s %ld ", word, spent.tv_sec * 1000000L + spent.tv_nsec / 1000);
    fwrite(text, 1, length, replies);
    fputc('\n', replies);
    fflush(replies);
}

__attribute__((noreturn)) static void unfit(const char *wanted) {
    reply("unfit", wanted, strlen(wanted));
    _Exit(0);
}

void rl_fail(const char *reason) {
    rl_flush();
    fprintf(stderr, "\nrepairlab: %s\n", reason);
    _Exit(1);
}

static char *encode_utf8(char *to, unsigned long point) {
    static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
    int rest = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    *to++ = (char)(leads[rest] | point >> 6 * rest);
    while (rest--) *to++ = (char)(0x80 | (point >> 6 * rest & 0x3F));
    return to;
}

static unsigned long four_digits(const char *at) {
    char digits[5] = {at[0], at[1], at[2], at[3], 0};
    return strtoul(digits, NULL, 16);
}

/* Unescapes in place: no escape is shorter than what it stands for. */
static char *parse_text(char *at, rl_value *value) {
    static const char escapes[] = "b\bf\fn\nr\rt\t";
    char *to = value->text = at;
    while (*at != '"') {
        if (*at != '\\') {
            *to++ = *at++;
        } else if (at[1] == 'u') {
            unsigned long point = four_digits(at + 2);
            at += 6;
            if (point >> 10 == 0x36 && at[0] == '\\' && at[1] == 'u') {
                point = 0x10000 + ((point & 0x3FF) << 10) + (four_digits(at + 2) & 0x3FF);
                at += 6;
            }
            to = encode_utf8(to, point);
        } else {
            const char *escape = strchr(escapes, at[1]);
            *to++ = escape ? escape[1] : at[1];
            at += 2;
        }
    }
    *to = 0;
    value->kind = TEXT;
    value->length = (size_t)(to - value->text);
    return at + 1;
}

/* Not strtoll, which AddressSanitizer's checks make slow on long lines. */
static char *parse_number(char *start, rl_value *value) {
    char *at = start + (*start == '-');
    int whole = *at >= '0' && *at <= '9', sign = *start == '-' ? -1 : 1;
    long long number = 0;
    for (; *at && *at != ',' && *at != ']'; at++)
        whole = whole && *at >= '0' && *at <= '9' && !__builtin_mul_overflow(number, 10, &number) &&
                !__builtin_add_overflow(number, sign * (*at - '0'), &number);
    value->kind = whole ? INTEGER : REAL;
    if (whole) value->integer = number;
    else value->real = strtod(start, NULL);
    return at;
}

/* The driver sends valid JSON without spaces. */
static char *parse(char *at, rl_value *value) {
    size_t room = 0;
    *value = (rl_value){.kind = NOTHING};
    switch (*at) {
    case '"': return parse_text(at + 1, value);
    case 'n': return at + 4;
    case 't':
    case 'f':
        *value = (rl_value){.kind = BOOLEAN, .integer = *at == 't'};
        return at + (*at == 't' ? 4 : 5);
    case '{': unfit("a number, string or array");
    case '[':
        value->kind = ARRAY;
        if (at[1] == ']') return at + 2;
        while (*at != ']') {
            if (value->length == room) value->items = realloc(value->items, (room = 2 * room + 2) * sizeof *value);
            at = parse(at + 1, &value->items[value->length++]);
        }
        return at + 1;
    default: return parse_number(at, value);
    }
}

static void release(rl_value *value) {
    if (value->kind != ARRAY) return;
    for (size_t i = 0; i < value->length; i++) release(&value->items[i]);
    free(value->items);
}

size_t rl_count(const rl_value *array) {
    if (array->kind != ARRAY) unfit("an array");
    return array->length;
}

const rl_value *rl_at(const rl_value *array, size_t index) {
    if (index >= rl_count(array)) unfit("more arguments");
    return &array->items[index];
}

long long rl_integer(const rl_value *value, size_t bytes, int is_signed) {
    if (value->kind != INTEGER) unfit("an integer");
    if (bytes < sizeof(long long)) {
        long long span = 1LL << 8 * bytes, least = is_signed ? -span / 2 : 0;
        if (value->integer < least || value->integer >= least + span) unfit("a smaller integer");
    }
    return value->integer;
}

double rl_real(const rl_value *value) {
    if (value->kind != INTEGER && value->kind != REAL) unfit("a number");
    return value->kind == REAL ? value->real : (double)value->integer;
}

int rl_boolean(const rl_value *value) {
    if (value->kind != BOOLEAN) unfit("a boolean");
    return (int)value->integer;
}

char rl_character(const rl_value *value) {
    if (value->kind != TEXT || value->length != 1) unfit("a character");
    return value->text[0];
}

const char *rl_text(const rl_value *value, size_t *length) {
    if (value->kind != TEXT) unfit("a string");
    *length = value->length;
    return value->text;
}

int rl_is(const rl_value *value, const char *text) { return value->kind == TEXT && !strcmp(value->text, text); }

static void put(char c) {
    if (used == capacity) result = realloc(result, capacity = 2 * capacity + 4096);
    result[used++] = c;
}

static void put_word(const char *word) {
    if (used && result[used - 1] != '[') put(',');
    while (*word) put(*word++);
}

void rl_open(void) { put_word("["); }
void rl_close(void) { put(']'); }
void rl_put_null(void) { put_word("null"); }
void rl_put_boolean(int truth) { put_word(truth ? "true" : "false"); }

static void put_digits(const char *sign, unsigned long long number) {
    char digits[20];
    int count = 0;
    put_word(sign);
    do digits[count++] = (char)('0' + number % 10);
    while (number /= 10);
    while (count) put(digits[--count]);
}

void rl_put_unsigned(unsigned long long number) { put_digits("", number); }

void rl_put_integer(long long number) {
    put_digits(number < 0 ? "-" : "", number < 0 ? -(unsigned long long)number : (unsigned long long)number);
}

void rl_put_real(double number) {
    char word[32];
    if (!isfinite(number)) return put_word(isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity");
    snprintf(word, sizeof word, "%.17g", number);
    put_word(word);
    if (!strpbrk(word, ".e")) put('.'), put('0');
}

void rl_put_text(const char *text, size_t length) {
    put_word("\"");
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)text[i];
        if (c >= ' ' && c != '"' && c != '\\') {
            put((char)c);
        } else {
            char escape[7];
            snprintf(escape, sizeof escape, "\\u%04x", c);
            for (int k = 0; k < 6; k++) put(escape[k]);
        }
    }
    put('"');
}

#define LINK(node, offset) (*(void **)((char *)(node) + (offset)))
#define VAL(node, layout) (*(const int *)((const char *)(node) + (layout)->val))

static void *make_node(const rl_value *value, const rl_layout *layout) {
    return layout->make((int)rl_integer(value, sizeof(int), 1));
}

void *rl_list(const rl_value *value, const rl_layout *layout) {
    void *head = NULL, **link = &head;
    for (size_t i = 0; value->kind != NOTHING && i < rl_count(value); i++) {
        *link = make_node(&value->items[i], layout);
        link = &LINK(*link, layout->left);
    }
    return head;
}

static void *find_node(void *node, long long val, const rl_layout *layout) {
    if (!node || VAL(node, layout) == val) return node;
    void *found = find_node(LINK(node, layout->left), val, layout);
    return found ? found : find_node(LINK(node, layout->right), val, layout);
}

/* A number names a node of the test's first tree. */
void *rl_tree(const rl_value *value, const rl_layout *layout) {
    if (value->kind == INTEGER && first_tree) return find_node(first_tree, value->integer, layout);
    size_t count = value->kind == NOTHING ? 0 : rl_count(value), known = 1;
    void *root = NULL, ***links = malloc((2 * count + 1) * sizeof *links);
    links[0] = &root;
    for (size_t i = 0; i < count && i < known; i++) {
        if (value->items[i].kind == NOTHING) continue;
        void *node = *links[i] = make_node(&value->items[i], layout);
        links[known++] = &LINK(node, layout->left);
        links[known++] = &LINK(node, layout->right);
    }
    free(links);
    if (!first_tree) first_tree = root;
    return root;
}

void rl_put_list(const void *head, const rl_layout *layout) {
    size_t count = 0;
    for (const void *node = head; node; node = LINK(node, layout->left))
        if (++count > MOST_NODES) rl_fail("The resulting list has a cycle.");
    rl_open();
    for (; head; head = LINK(head, layout->left)) rl_put_integer(VAL(head, layout));
    rl_close();
}

void rl_put_tree(const void *root, const rl_layout *layout) {
    size_t count = 1, room = 64;
    const void **nodes = malloc(room * sizeof *nodes);
    nodes[0] = root;
    for (size_t i = 0; i < count; i++) {
        if (!nodes[i]) continue;
        if (count > 2 * MOST_NODES) rl_fail("The resulting tree has a cycle.");
        if (count + 2 > room) nodes = realloc(nodes, (room *= 2) * sizeof *nodes);
        nodes[count++] = LINK(nodes[i], layout->left);
        nodes[count++] = LINK(nodes[i], layout->right);
    }
    while (count && !nodes[count - 1]) count--;
    rl_open();
    for (size_t i = 0; i < count; i++) nodes[i] ? rl_put_integer(VAL(nodes[i], layout)) : rl_put_null();
    rl_close();
    free(nodes);
}

#include "wire.rows.c"

/* Runs before the answer's static initialisers, which may read standard input or redirect standard output.
   System calls are made by number because an answer may have a global of its own called `dup` or `pipe`. */
__attribute__((constructor(101))) static void take_streams(void) {
    int empty[2];
    requests = fdopen((int)syscall(SYS_dup, 0), "r");
    replies = fdopen((int)syscall(SYS_dup, 1), "w");
    syscall(SYS_pipe2, empty, 0);
    syscall(SYS_close, empty[1]);
    syscall(SYS_dup3, empty[0], 0, 0);
    __sanitizer_set_death_callback(rl_flush);
}

/* Linked with --wrap=main, so an answer's own main is never run. */
int __wrap_main(void) {
    char *line = NULL;
    size_t room = 0;
    reply("ready", "", 0);
    while (getdelim(&line, &room, '\n', requests) > 0) {
        rl_value input;
        parse(line, &input);
        used = 0;
        first_tree = NULL;
        rl_test(&input);
        reply("result", result, used);
        release(&input);
    }
    _Exit(0);
}
