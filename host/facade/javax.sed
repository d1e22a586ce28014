# Derives the javax twin of a source written against jakarta. Line numbers are kept.
#
#   code // jakarta-only                 this line is left out of the twin
#   // jakarta-begin ... // jakarta-end  so are these lines
#   // servlet61-begin ... -end          and these, which Servlet 6.0 lacks too (servlet60.sed)
#   // javax: code                       this line is only in the twin
#   /* javax-begin ... javax-end */      so are these lines
/\/\/ jakarta-only/s/.*//
/\/\/ jakarta-begin/,/\/\/ jakarta-end/s/.*//
/\/\/ servlet61-begin/,/\/\/ servlet61-end/s/.*//
s/\/\/ javax: //
s/\/\* javax-begin//
s/javax-end \*\///
s/\bjakarta\([.\/;]\)/javax\1/g
s/Ljakarta\//Ljavax\//g
