<!-- The H2 console, with a pooled DataSource from META-INF/context.xml. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>hostel.compat</groupId>
    <artifactId>apps</artifactId>
    <version>1</version>
  </parent>
  <artifactId>h2</artifactId>
  <packaging>war</packaging>
  <dependencies>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <version>2.3.232</version>
    </dependency>
  </dependencies>
</project>
