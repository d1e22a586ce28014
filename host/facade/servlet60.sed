# Leaves out what only Servlet 6.1 has, for a build on Debian's libraries.
/\/\/ servlet61-begin/,/\/\/ servlet61-end/s/.*//
