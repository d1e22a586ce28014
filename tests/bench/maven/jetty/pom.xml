<?xml version="1.0" encoding="UTF-8"?>
<!-- Jetty, embedded, with annotations and JSP. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>hostel.bench</groupId>
  <artifactId>jetty</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.eclipse.jetty.ee11</groupId><artifactId>jetty-ee11-webapp</artifactId>
      <version>12.1.15</version>
    </dependency>
    <dependency>
      <groupId>org.eclipse.jetty.ee11</groupId><artifactId>jetty-ee11-annotations</artifactId>
      <version>12.1.15</version>
    </dependency>
    <dependency>
      <groupId>org.eclipse.jetty.ee11</groupId><artifactId>jetty-ee11-apache-jsp</artifactId>
      <version>12.1.15</version>
    </dependency>
    <dependency>
      <groupId>org.eclipse.jetty</groupId><artifactId>jetty-slf4j-impl</artifactId>
      <version>12.1.15</version>
    </dependency>
  </dependencies>
</project>
