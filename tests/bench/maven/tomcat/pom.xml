<?xml version="1.0" encoding="UTF-8"?>
<!-- Tomcat's own distribution. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>hostel.bench</groupId>
  <artifactId>tomcat</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.tomcat</groupId><artifactId>tomcat</artifactId>
      <version>11.0.24</version><type>tar.gz</type>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
  </dependencies>
</project>
