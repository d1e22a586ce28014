#include "http/date.h"

#include <glib.h>
#include <locale.h>
#include <pthread.h>
#include <time.h>

static const int64_t FIRST_SECOND = -62135596800, LAST_SECOND = 253402300799;

static void put_digits(char *at, int width, int number) {
    for (; width--; number /= 10)
        at[width] = (char)('0' + number % 10);
}

struct str http_date_format(int64_t seconds, char text[HTTP_DATE_SIZE]) {
    static const char days[][4] = {"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
    static const char months[][4] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                     "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    time_t moment = CLAMP(seconds, FIRST_SECOND, LAST_SECOND);
    struct tm parts;
    gmtime_r(&moment, &parts);
    memcpy(text, "Www, DD Mmm YYYY hh:mm:ss GMT", HTTP_DATE_SIZE);
    memcpy(text, days[parts.tm_wday], 3);
    put_digits(text + 5, 2, parts.tm_mday);
    memcpy(text + 8, months[parts.tm_mon], 3);
    put_digits(text + 12, 4, parts.tm_year + 1900);
    put_digits(text + 17, 2, parts.tm_hour);
    put_digits(text + 20, 2, parts.tm_min);
    put_digits(text + 23, 2, parts.tm_sec);
    return (struct str){text, HTTP_DATE_SIZE - 1};
}

/* The JVM sets the process's locale, and with it the names of days and months. */
static locale_t english;

static void make_english(void) {
    english = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

bool http_date_parse(struct str text, int64_t *seconds) {
    static const char *const forms[] = {"%a, %d %b %Y %T GMT", "%a, %d-%b-%y %T GMT",
                                        "%a %b %d %T %Y", "%a, %d %b %Y %T UTC",
                                        "%a, %d %b %Y %T %z"};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    char copy[64] = {0};
    text = str_trim(text);
    if (!text.len || text.len >= sizeof copy)
        return false;
    memcpy(copy, text.data, text.len);
    pthread_once(&once, make_english);
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        struct tm parts = {0};
        if (strptime_l(copy, forms[i], &parts, english) != copy + text.len)
            continue;
        int day = parts.tm_mday;
        long offset = parts.tm_gmtoff;
        parts.tm_sec = MIN(parts.tm_sec, 59);
        *seconds = timegm(&parts) - offset;
        return parts.tm_mday == day; /* timegm turns 31 February into March */
    }
    return false;
}
