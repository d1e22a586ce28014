<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
  "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout is google-java-format's job; these are the checks for likely mistakes. -->
<module name="Checker">
  <module name="TreeWalker">
    <module name="CovariantEquals"/>
    <module name="EmptyCatchBlock"/>
    <module name="EmptyStatement"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="MethodName"/>
    <module name="ModifierOrder"/>
    <module name="OneStatementPerLine"/>
    <module name="RedundantImport"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="SimplifyBooleanReturn"/>
    <module name="StringLiteralEquality"/>
    <module name="TypeName">
      <!-- JNDI dictates the one exception. -->
      <property name="format" value="^([A-Z][a-zA-Z0-9]*|javaURLContextFactory)$"/>
    </module>
    <module name="UnusedImports"/>
    <module name="UpperEll"/>
  </module>
</module>
