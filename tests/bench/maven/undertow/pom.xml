<?xml version="1.0" encoding="UTF-8"?>
<!-- Undertow, which only comes embedded. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>hostel.bench</groupId>
  <artifactId>undertow</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>io.undertow</groupId><artifactId>undertow-servlet</artifactId>
      <version>2.3.27.Final</version>
    </dependency>
  </dependencies>
</project>
